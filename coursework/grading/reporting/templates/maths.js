// Typeset each formula alone, with no packages that make links, styles or shared macros.
const mathsReady = new Promise((resolve) => {
  window.MathJax = {
    tex: {
      packages: ["base", "ams", "amscd", "boldsymbol", "braket", "cancel", "cases", "color"]
        .concat(["configmacros", "empheq", "mathtools", "noundefined"]),
      macros: { bm: ["\\boldsymbol{#1}", 1] },
      formatError(jax, error) {
        throw error;
      },
    },
    svg: { fontCache: "none" },
    options: { enableMenu: false },
    startup: { typeset: false, pageReady: resolve },
  };
});

const pictures = new Map(); // the rubric's formulas come again beside every answer

function draw(tex, display) {
  const key = `${display} ${tex}`;
  if (!pictures.has(key)) {
    MathJax.texReset();
    const picture = MathJax.tex2svg(tex, { display });
    for (const link of picture.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    pictures.set(key, picture);
  }
  return pictures.get(key).cloneNode(true);
}

async function typeset(element) {
  await mathsReady;
  await new Promise((resolve) => setTimeout(resolve)); // so that keys and clicks come first
  for (const formula of element.querySelectorAll(".math:not(.set)")) {
    formula.classList.add("set");
    try {
      formula.replaceChildren(draw(formula.textContent, formula.classList.contains("display")));
    } catch {
      formula.classList.add("bad"); // its TeX stays on the page
    }
  }
}

mathsReady.then(() => MathJax.startup.document.updateDocument()); // adds its style sheet
