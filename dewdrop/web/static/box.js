// Shows the records that a harvest target would give, with the chosen part as its box.
import { Pointer, ask, byId } from "./pointer.js";

const pointer = new Pointer(async (choice) => {
  const reply = await ask(location.href, byId("box"), { part: choice.part });
  if (choice !== pointer.choice) return;
  byId("fault").hidden = !reply.error;
  byId("fault").textContent = reply.error ?? "";
  byId("preview").innerHTML = reply.html ?? "";
  pointer.outline(reply.outlines);
});
