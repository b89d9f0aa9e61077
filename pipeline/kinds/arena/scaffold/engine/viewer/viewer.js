// `dome` has the match's players, ranks and seed, and the names of its attachments.
const states = await (await fetch("attachments/replay.json")).json();
const [players, move, heaps] = ["players", "move", "heaps"].map((id) => document.getElementById(id));

players.textContent = dome.players.join(" against ");
move.max = states.length - 1;
move.oninput = () => (heaps.textContent = states[move.value].map((size, heap) => `${heap} ${"●".repeat(size)}`).join("\n"));
move.oninput();
