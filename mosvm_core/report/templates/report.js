async function draw(figure) {
  const plot = figure.querySelector(".plot");
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  layout.font = { family: getComputedStyle(figure).fontFamily, size: 11, ...layout.font };
  layout.paper_bgcolor = "white";
  await Plotly.newPlot(plot, data, layout, CONFIG);
  for (const trace of Object.values(plot._fullLayout.scene?._scene?.traces ?? {})) {
    if (trace.mesh) trace.mesh.drawPick = () => {}; // or a surface takes the hover from the points inside it
  }
  for (const button of figure.querySelectorAll("figcaption button")) {
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: 2 };
    button.onclick = () => Plotly.downloadImage(plot, { format: button.value, filename: figure.dataset.name, ...size });
  }
}

addEventListener("load", async () => {
  for (const figure of document.querySelectorAll("figure")) {
    await new Promise((resume) => setTimeout(resume)); // the text can be read and scrolled meanwhile
    await draw(figure);
  }
  document.body.dataset.drawn = "yes";
});
