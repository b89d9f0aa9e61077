// Sounds and stops the alarms as the scans come in.
"use strict";

const { evaluate, UNKNOWN } = require("./evaluate");
const { parse } = require("./parse");

class Alarm {
  constructor(name, hold, condition) {
    Object.assign(this, { name, hold, condition, count: 0, isSounding: false });
  }

  // Returns what to announce, if anything.
  update(readings) {
    const holds = evaluate(this.condition, readings);
    this.count = holds ? this.count + 1 : 0;
    if (holds === UNKNOWN) return null;
    const was = this.isSounding;
    this.isSounding = holds && (was || this.count === this.hold);
    if (this.isSounding === was) return null;
    return this.isSounding ? "sounds" : "stops";
  }
}

const alarms = [];
let scans = 0;
for (const line of require("fs").readFileSync(0, "utf8").split("\n")) {
  const [command, ...words] = line.trim().split(/\s+/);
  if (command === "alarm") {
    alarms.push(new Alarm(words[0], Number(words[1]), parse(words.slice(2).join(" "))));
  } else if (command === "scan") {
    scans++;
    const readings = new Map(words.map((word) => word.split("=")).map(([name, value]) => [name, Number(value)]));
    for (const alarm of alarms) {
      const news = alarm.update(readings);
      if (news) console.log(`scan ${scans}: ${alarm.name} ${news}`);
    }
  }
}
console.log(["sounding:", ...alarms.filter((alarm) => alarm.isSounding).map((alarm) => alarm.name)].join(" "));
