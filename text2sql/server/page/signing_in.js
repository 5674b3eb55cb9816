// Asks for a token, or offers the provider's sign-in.

import { byId } from "./dom.js";

let asking = null;

export const token = () => sessionStorage.getItem("token");

// `sign_in` says whether the server has a provider. The place in the page survives the trip there.
export function signIn({ sign_in }) {
  const dialog = byId("login");
  byId("rejected").hidden = !token();
  byId("provider").hidden = !sign_in;
  byId("provider").href = `auth/login?next=${encodeURIComponent(location.hash.slice(1))}`;
  return (asking ??= new Promise((resolve) => {
    dialog.onclose = () => asking && dialog.showModal();
    dialog.querySelector("form").onsubmit = (event) => {
      event.preventDefault();
      const isAnother = Boolean(byId("who").textContent);
      sessionStorage.setItem("token", byId("token").value.trim());
      if (isAnother) return location.reload(); // The page may show what another user has asked.
      event.target.reset();
      asking = null;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  }));
}

export async function signOut(api) {
  await api.post("logout");
  sessionStorage.clear();
  location.assign(location.pathname);
}
