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

async function typeset(element) {
  await mathsReady;
  for (const formula of element.querySelectorAll(".math:not(.set)")) {
    formula.classList.add("set");
    try {
      MathJax.texReset();
      const display = formula.classList.contains("display");
      const picture = MathJax.tex2svg(formula.textContent, { display });
      for (const link of picture.querySelectorAll("a")) link.replaceWith(...link.childNodes);
      formula.replaceChildren(picture);
    } catch {
      formula.classList.add("bad"); // its TeX stays on the page
    }
  }
}

mathsReady.then(() => MathJax.startup.document.updateDocument()); // adds its style sheet
