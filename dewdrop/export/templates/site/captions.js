// Browsers show captions on film only, so this shows those of a sound recording beneath its player.
for (const figure of document.querySelectorAll(".recording:has(audio track)")) {
  const tracks = [...figure.querySelector("audio").textTracks], line = figure.querySelector(".cue");
  let chosen = tracks[0];
  const show = () => line.replaceChildren(...[...chosen.activeCues ?? []].map(cue => cue.getCueAsHTML()));
  figure.querySelectorAll("details").forEach((text, number) => {
    tracks[number].mode = "hidden";
    tracks[number].addEventListener("cuechange", show);
    // Opening the text in a language chooses that language.
    text.addEventListener("toggle", () => {
      if (text.open) chosen = tracks[number];
      show();
    });
  });
  line.hidden = false;
}
