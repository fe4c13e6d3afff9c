// Wrap the rows of each table that is wider than the screen, so that no column is out of view.
function stackWideTables() {
  for (const container of document.querySelectorAll(".stackable")) {
    if (!container.offsetParent) continue;
    container.classList.remove("stacked");
    container.classList.toggle("stacked", container.scrollWidth > container.clientWidth);
  }
}
addEventListener("resize", stackWideTables);
stackWideTables();

// For browsers without ::details-content.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});

// Every step is already in the page. This only chooses which one is seen.
for (const stepper of document.querySelectorAll(".stepper")) {
  const steps = [...stepper.querySelectorAll(".step")];
  const nav = stepper.querySelector("nav");
  const [back, next] = nav.querySelectorAll("button");
  const menu = nav.querySelector("select");

  const showStep = (requestedIndex) => {
    const index = Math.max(0, Math.min(steps.length - 1, requestedIndex));
    steps.forEach((step, i) => (step.hidden = i !== index));
    menu.selectedIndex = index;
    back.setAttribute("aria-disabled", index === 0);
    next.setAttribute("aria-disabled", index === steps.length - 1);
    stackWideTables();
    for (const figure of steps[index].querySelectorAll("figure")) {
      figure.scrollLeft = (figure.scrollWidth - figure.clientWidth) / 2;
    }
    if (stepper.getBoundingClientRect().top < 0) stepper.scrollIntoView();
  };

  back.addEventListener("click", () => showStep(menu.selectedIndex - 1));
  next.addEventListener("click", () => showStep(menu.selectedIndex + 1));
  menu.addEventListener("change", () => showStep(menu.selectedIndex));
  document.addEventListener("keydown", (event) => {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (offset && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      showStep(menu.selectedIndex + offset);
      stepper.scrollIntoView();
    }
  });
  nav.hidden = false;
  showStep(0);
}
