// What a reader could not read, as a list of complaints.
(() => {
  const SMALLEST = 11; // px
  const problems = [];
  const width = document.documentElement.clientWidth;
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => (c / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const paper = luminance(getComputedStyle(document.body).backgroundColor);
  const contrast = (ink) => (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05);
  const leaves = (box, frame) =>
    box.left < frame.left - 1 || box.right > frame.right + 1 ||
    box.top < frame.top - 1 || box.bottom > frame.bottom + 1;

  if (document.documentElement.scrollWidth > width) problems.push("the page scrolls sideways");
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let texts = 0;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    const complain = (what) => problems.push(`${what}: ${node.data.slice(0, 40)}`);
    if (!node.data.trim() || element.closest("script, nav")) continue;
    if (!element.checkVisibility()) {
      // A card names each of its cells, and has no empty ones.
      if (!element.closest("thead, .empty")) complain("hidden");
      continue;
    }
    texts += 1;
    const style = getComputedStyle(element);
    const matrix = element.getScreenCTM?.();
    const size = parseFloat(style.fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
    if (size < SMALLEST) complain(`${size} px`);
    if (contrast(luminance(matrix ? style.fill : style.color)) < 4.5) complain("faint");
    const range = document.createRange();
    range.selectNode(node);
    const box = (matrix ? element : range).getBoundingClientRect();
    if (box.left < 0 || box.right > width) complain("off the page");
    for (let outer = element; outer !== document.body; outer = outer.parentElement) {
      const clips = getComputedStyle(outer).overflow !== "visible";
      if (clips && leaves(box, outer.getBoundingClientRect())) complain("clipped");
    }
  }
  for (const image of document.images) if (!image.naturalWidth) problems.push("a broken image");
  return { problems, texts, isDark: paper < 0.5 };
})();
