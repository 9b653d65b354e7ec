// The controls that are cut off at a side, too narrow to use, or lie on another one.
() => {
  const SLACK = 2;
  const CONTROLS = "button, a[href], input, textarea, select, [role=slider], [role=tab]";
  // These float above the page by design.
  const FLOATING = "[data-testid=stElementToolbar], .modebar, [role=tooltip]";
  const LAYERS = "[data-testid=stPopoverBody], [role=dialog], dialog, header, section";

  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [
      ...(each.matches(CONTROLS) ? [each] : []),
      ...(each.shadowRoot ? within(each.shadowRoot) : []),
    ]);
  const ancestors = (element) => {
    const parent = element.parentElement ?? element.getRootNode().host;
    return parent ? [parent, ...ancestors(parent)] : [];
  };
  const name = (element) =>
    `"${(element.ariaLabel || element.innerText || element.placeholder || element.tagName).trim()}"`;

  const faults = [];
  const shown = [];
  for (const element of within(document)) {
    const around = ancestors(element);
    let { left, right, top, bottom, width } = element.getBoundingClientRect();
    const visible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    const isStandIn = [element, ...around].some(
      (each) => each.offsetWidth <= 1 && getComputedStyle(each).overflowX !== "visible",
    );
    if (!visible || isStandIn || around.some((each) => each.matches(FLOATING))) continue;

    const layer = around.find((each) => each.matches(LAYERS));
    let isCut = left < -SLACK || right > innerWidth + SLACK;
    for (const frame of layer ? around.slice(0, around.indexOf(layer) + 1) : around) {
      const style = getComputedStyle(frame);
      if (style.overflowX === "visible" || style.display === "contents") continue;
      const box = frame.getBoundingClientRect();
      isCut ||= left < box.left - SLACK || right > box.right + SLACK;
      // What lies above or below can be scrolled to.
      [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
    }
    if (isCut) faults.push(`${name(element)} is cut off`);
    const isBox = element.matches("textarea, input:is([type=text], [type=search], [type=number])");
    if (isBox && width < 40 && !element.closest("[data-testid=stMultiSelect]"))
      faults.push(`${name(element)} is ${Math.round(width)} px wide`);
    const labels = [...element.querySelectorAll("p")];
    if (labels.some((label) => label.clientWidth > 1 && label.scrollWidth > label.clientWidth + 1))
      faults.push(`the label of ${name(element)} is cut short`);

    for (const other of shown) {
      const across = Math.min(right, other.right) - Math.max(left, other.left);
      const down = Math.min(bottom, other.bottom) - Math.max(top, other.top);
      const apart = layer !== other.layer || around.includes(other.element);
      if (!apart && across > SLACK && down > SLACK)
        faults.push(`${name(element)} lies on ${name(other.element)}`);
    }
    shown.push({ element, layer, left, right, top, bottom });
  }
  return faults;
}
