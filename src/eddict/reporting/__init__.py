"""Pictures and pages, made from run folders alone."""
