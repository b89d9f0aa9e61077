// Plans the night watch.
"use strict";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const DAY = 24 * 60 * 60 * 1000;

function parseDate(text) {
  const [year, month, day] = text.split("-").map(Number);
  return Date.UTC(year, month, day);
}

function formatDate(time) {
  const date = new Date(time);
  const parts = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  return WEEKDAYS[date.getUTCDay()] + " " + parts.map((part) => String(part).padStart(2, "0")).join("-");
}

function readCrew(entries) {
  const badges = entries.flatMap((words) => words.map(parseInt));
  return badges.map((badge) => ({ badge, watches: 0 }));
}

// Each rule says whether it keeps a member from the watch on a given night.
function readLeaves(entries) {
  const rules = [];
  for (const words of entries) {
    var badge = Number(words[0]), from = parseDate(words[1]), to = parseDate(words[2]);
    rules.push((member, night) => member.badge === badge && from <= night && night <= to);
  }
  return rules;
}

function plan(crew, rules, first, nights) {
  let previous;
  for (let count = 0; count < nights; count++) {
    const night = first + count * DAY;
    const free = crew.filter((member) => member !== previous && !rules.some((rule) => rule(member, night)));
    const [chosen] = free.sort((a, b) => a.watches - b.watches || a.badge - b.badge);
    if (chosen) chosen.watches++;
    console.log(`${formatDate(night)} ${chosen ? chosen.badge : "nobody"}`);
    previous = chosen;
  }
}

const lines = require("fs").readFileSync(0, "utf8").split("\n").map((line) => line.trim().split(/\s+/));
const entries = (kind) => lines.filter((words) => words[0] === kind).map((words) => words.slice(1));
const [[start, nights]] = entries("plan");
plan(readCrew(entries("crew")), readLeaves(entries("leave")), parseDate(start), Number(nights));
