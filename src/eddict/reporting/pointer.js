for (const map of document.querySelectorAll(".pointer")) {
  const svg = map.querySelector("svg");
  const dots = [...svg.querySelectorAll("[data-frame]")];
  const places = dots.map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value]);
  let chosen = 0;

  const choose = (index) => {
    chosen = index;
    const [x, y] = places[index];
    svg.querySelector(".ring").setAttribute("transform", `translate(${x} ${y})`);
    map.querySelector("img").src = `data:image/png;base64,${dots[index].dataset.frame}`;
    map.querySelector("output").textContent = `code (${dots[index].dataset.code})`;
  };

  // Chooses the dot nearest to (x, y) among those whose offset from there is `wanted`.
  const chooseNearest = (x, y, wanted = () => true) => {
    const gaps = places.map(([a, b]) => (wanted(a - x, b - y) ? Math.hypot(a - x, b - y) : Infinity));
    const least = Math.min(...gaps);
    if (least < Infinity) choose(gaps.indexOf(least));
  };

  const point = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    chooseNearest(x, y);
  };
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", point);

  const arrows = {
    ArrowLeft: (dx, dy) => -dx > Math.abs(dy),
    ArrowRight: (dx, dy) => dx > Math.abs(dy),
    ArrowUp: (dx, dy) => -dy > Math.abs(dx),
    ArrowDown: (dx, dy) => dy > Math.abs(dx),
  };
  svg.addEventListener("keydown", (event) => {
    if (!(event.key in arrows)) return;
    event.preventDefault();
    chooseNearest(...places[chosen], arrows[event.key]);
  });

  choose(0);
}
