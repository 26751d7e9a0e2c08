// An adapter for osc.js: ose-verify grade --only decode,encode,stream -- node osc_js.js
const osc = require("osc");

const options = { metadata: true, unpackSingleArgs: false };
const hex = (data) => Buffer.from(data).toString("hex");
const bytes = (digits) => Buffer.from(digits, "hex");
const time = ({ raw }) => raw.map((word) => word.toString(16).padStart(8, "0")).join("");
const real = (value) => (Object.is(value, -0) ? "-0" : value);

const show = {
  i: String, h: String, f: real, d: real, s: hex, S: hex, b: hex, m: hex, t: time,
  c: (value) => value.charCodeAt(0),
  r: ({ r, g, b, a }) => hex([r, g, b, Math.round(a * 255)]),
};

function tokens(item) {
  if (Array.isArray(item)) return ["[", ...item.flatMap(tokens), "]"];
  if (item.packets) return [`{:${time(item.timeTag)}`, ...item.packets.flatMap(tokens), "}"];
  if (item.address) return [`a:${hex(item.address)}`, ...item.args.flatMap(tokens)];
  return [show[item.type] ? `${item.type}:${show[item.type](item.value)}` : item.type];
}

const number = (digits) => Number(digits.replace("inf", "Infinity"));
const text = (digits) => bytes(digits).toString();
const read = {
  i: number, f: number, d: number, s: text, S: text, b: bytes, m: bytes,
  h: (digits) => osc.Long.fromString(digits),
  c: (digits) => String.fromCharCode(digits),
  t: (digits) => ({ raw: [bytes(digits).readUInt32BE(0), bytes(digits).readUInt32BE(4)] }),
  r: (digits) => (([r, g, b, a]) => ({ r, g, b, a: a / 255 }))(bytes(digits)),
};

// Takes one packet or argument off the front of `words`.
function take(words) {
  const [type, value] = words.shift().split(":");
  const until = (ends) => {
    const items = [];
    while (words.length && !ends.includes(words[0][0])) items.push(take(words));
    return items;
  };
  if (type === "a") return { address: text(value), args: until("a{}") };
  if (type !== "{" && type !== "[") return { type, value: read[type]?.(value) };
  const inside = until("}]");
  words.shift();
  return type === "[" ? inside : { timeTag: read.t(value), packets: inside };
}

// A copy, because a small Buffer shares its memory with others, and osc.js would read those.
const copy = (digits) => new Uint8Array(bytes(digits));

const jobs = {
  decode: ([digits]) => tokens(osc.readPacket(copy(digits), options)),
  encode: (words) => [hex(osc.writePacket(take(words), options))],
  frame: ([, digits]) => [hex(new osc.SLIPPort(options).encodeOSC(osc.readPacket(copy(digits), options)))],
  unframe: ([, ...reads]) => {
    const [port, packets] = [new osc.SLIPPort(options), []];
    port.on("raw", (packet) => packets.push(hex(packet)));
    reads.forEach((digits) => port.emit("data", copy(digits)));
    return packets;
  },
};

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [job, ...words] = line.split(" ");
  if (!jobs[job] || words[0] === "size") return console.log("unsupported osc.js has no matcher, and frames only with SLIP");
  try {
    console.log("ok", jobs[job](words).join(" "));
  } catch (error) {
    console.log("reject", JSON.stringify(error.message));
  }
});
