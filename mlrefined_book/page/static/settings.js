// What the build tells the scripts about this page: see layout.py and build.py.
export const settings = JSON.parse(document.getElementById("page-settings").textContent);

/** The full address of a path from the root of the site. */
export function address(path) {
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return new URL(settings.root + encoded, location.href).href;
}
