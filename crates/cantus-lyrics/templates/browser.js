const player = document.getElementById("player");
const choose = document.getElementById("choose");
const song = document.getElementById("song");
const map = document.querySelector("nav");
const words = [...document.querySelectorAll(".word")];
const share = (seconds) => (100 * seconds) / map.dataset.duration + "%";

// A blob can seek, which a long data address cannot in every browser.
if (song.textContent) {
  const text = atob(song.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  player.src = URL.createObjectURL(new Blob([bytes], { type: song.dataset.type }));
} else if (song.dataset.link) {
  player.src = song.dataset.link;
} else {
  choose.hidden = false;
}
player.addEventListener("error", () => (choose.hidden = false));
choose.addEventListener("change", (event) => (player.src = URL.createObjectURL(event.target.files[0])));
player.addEventListener("loadedmetadata", () => {
  choose.hidden = true;
  player.classList.toggle("picture", player.videoWidth > 0);
});

function jumpTo(word) {
  // Players round down, which would light the word before.
  player.currentTime = Number(word.dataset.start) + 0.001;
  player.play().catch(() => {});
}

for (const word of words) {
  word.addEventListener("click", () => jumpTo(word));
  word.addEventListener("keydown", (event) => event.key === "Enter" && jumpTo(word));
}

for (const section of document.querySelectorAll("section")) {
  const own = section.querySelectorAll(".word");
  const button = document.createElement("button");
  button.className = section.className;
  button.title = section.querySelector("p").textContent;
  button.style.left = share(own[0].dataset.start);
  button.style.width = share(own[own.length - 1].dataset.end - own[0].dataset.start);
  button.addEventListener("click", () => jumpTo(own[0]));
  map.prepend(button);
}

let followedLine = null;
function show() {
  const time = player.currentTime;
  map.querySelector("i").style.left = share(time);
  for (const word of words) {
    const now = word.dataset.start <= time && time < word.dataset.end;
    word.classList.toggle("past", word.dataset.end <= time);
    word.classList.toggle("now", now);
    if (now && word.parentNode !== followedLine) {
      followedLine = word.parentNode;
      followedLine.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }
}

// The player's own updates come too seldom for short words.
function showWhilePlaying() {
  show();
  if (!player.paused) requestAnimationFrame(showWhilePlaying);
}
player.addEventListener("play", showWhilePlaying);
player.addEventListener("seeked", show);
