// Typeset each formula alone, with no packages that make links, styles or shared macros.
window.MathJax = {
  tex: {
    packages: ["base", "ams", "boldsymbol", "mathtools", "cancel", "noundefined"],
    formatError(jax, error) {
      throw error;
    },
  },
  svg: { fontCache: "none" },
  options: { enableMenu: false },
  startup: {
    typeset: false,
    pageReady() {
      for (const formula of document.querySelectorAll(".math")) {
        try {
          MathJax.texReset();
          const display = formula.tagName === "DIV";
          formula.replaceChildren(MathJax.tex2svg(formula.textContent, { display }));
        } catch (error) {
          formula.classList.add("bad"); // its TeX stays on the page
        }
      }
      MathJax.startup.document.updateDocument();
    },
  },
};
