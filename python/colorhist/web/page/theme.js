// Light or dark: the system's choice, until the user makes one. Not a module, so that it runs
// before anything is painted.

document.documentElement.dataset.theme = localStorage.theme ?? "";

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const { dataset } = document.documentElement;
    const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
    localStorage.theme = dataset.theme = wanted === system ? "" : wanted;
  });
});
