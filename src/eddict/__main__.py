from eddict.cli import main

raise SystemExit(main())
