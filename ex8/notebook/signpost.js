// JupyterLab's Run All leaves the view at the last cell, wherever the run stopped. This brings the signpost into view.
{
  // Cells change height as they are first drawn, so one scroll is not enough. Any move by the student ends it.
  const keepInView = (element, block) => {
    let scrollsLeft = 10;
    const stop = () => clearInterval(timer);
    const timer = setInterval(() => {
      element?.scrollIntoView({ block });
      scrollsLeft -= 1;
      if (scrollsLeft === 0) stop();
    }, 200);
    for (const move of ["wheel", "keydown", "pointerdown"]) {
      addEventListener(move, stop, { once: true, capture: true });
    }
  };

  const signpost = document.currentScript?.parentElement;
  keepInView(signpost, "nearest");

  const link = signpost?.querySelector("a");
  link?.addEventListener("click", () => {
    const name = CSS.escape(decodeURIComponent(link.hash.slice(1)));
    const notebook = signpost.closest(".jp-Notebook");
    keepInView(notebook?.querySelector(`[data-jupyter-id=${name}], #${name}`), "start");
  });
}
