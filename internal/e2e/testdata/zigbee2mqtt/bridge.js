// @ts-check
// Runs the real Zigbee2MQTT with no radio. In the adapter's place are plugs that
// answer Zigbee frames. Their relays are in plugs.json, so they outlast a restart.
// A line "press NAME" or "weld NAME" on standard input acts on one.
const fs = require("node:fs");
const readline = require("node:readline");
const { EventEmitter } = require("node:events");
const { Zcl } = require("zigbee-herdsman");
const { Adapter } = require("zigbee-herdsman/dist/adapter/adapter.js");

/** @typedef {{name: string, model: string, on: boolean, welded: boolean, switchings: number}} Plug */
/** @typedef {{attrId: number, direction?: number}} Attribute */
/** @typedef {{cluster: {name: string}, command: {name: string}, header: {transactionSequenceNumber: number}, payload: Attribute[]}} Frame */

const folder = process.env.ZIGBEE2MQTT_DATA;
const coordinator = "0x00124b0000000000";
const heaterWatts = 1500;
const meterLagMs = 1000;
const clusters = { genBasic: 0x0000, genOnOff: 0x0006, seMetering: 0x0702, haElectricalMeasurement: 0x0b04 };
const onOff = 0x0000;
const activePower = 0x050b;

/** @type {Record<string, Plug>} by IEEE address */
const plugs = JSON.parse(fs.readFileSync(`${folder}/plugs.json`, "utf8"));
const radio = new EventEmitter();
let sequence = 0;

/** @param {string} address */
const shortAddress = (address) => Number.parseInt(address.slice(-4), 16);

/**
 * Gives an attribute as it goes in a frame, or its refusal.
 * @param {Plug} plug
 * @param {string} cluster
 * @param {number} attrId
 */
function attribute(plug, cluster, attrId) {
  const status = Zcl.Status.SUCCESS;
  if (cluster === "genOnOff" && attrId === onOff) {
    return { attrId, status, dataType: Zcl.DataType.BOOLEAN, attrData: Number(plug.on) };
  }
  if (cluster === "haElectricalMeasurement" && attrId === activePower) {
    return { attrId, status, dataType: Zcl.DataType.INT16, attrData: plug.on || plug.welded ? heaterWatts : 0 };
  }
  return { attrId, status: Zcl.Status.UNSUPPORTED_ATTRIBUTE };
}

/**
 * Delivers a frame from a plug. An answer goes to the listeners too, as on a real adapter.
 * @param {string} address
 * @param {string} cluster
 * @param {string} command
 * @param {object} payload
 * @param {number} number
 */
function transmit(address, cluster, command, payload, number) {
  const frame = Zcl.Frame.create(Zcl.FrameType.GLOBAL, Zcl.Direction.SERVER_TO_CLIENT, true, undefined, number, command, cluster, payload, {});
  const message = {
    clusterID: frame.cluster.ID,
    address: shortAddress(address),
    header: frame.header,
    data: frame.toBuffer(),
    endpoint: 1,
    linkquality: 120,
    groupID: 0,
    wasBroadcast: false,
    destinationEndpoint: 1,
  };
  setTimeout(() => radio.emit("zclPayload", message));
  return message;
}

/**
 * @param {string} address
 * @param {string} cluster
 * @param {number} attrId
 */
function report(address, cluster, attrId) {
  sequence = (sequence + 1) % 256;
  transmit(address, cluster, "report", [attribute(plugs[address], cluster, attrId)], sequence);
}

/**
 * @param {string} address
 * @param {boolean} on
 */
function turn(address, on) {
  const plug = plugs[address];
  if (plug.on === on) {
    return;
  }
  plug.on = on;
  plug.switchings++;
  save();
  report(address, "genOnOff", onOff);
  if (!plug.welded) {
    setTimeout(() => report(address, "haElectricalMeasurement", activePower), meterLagMs);
  }
}

function save() {
  fs.writeFileSync(`${folder}/plugs.new`, JSON.stringify(plugs));
  fs.renameSync(`${folder}/plugs.new`, `${folder}/plugs.json`);
}

/**
 * @param {string} address
 * @param {number} _shortAddress
 * @param {number} _endpoint
 * @param {Frame} frame
 */
async function answer(address, _shortAddress, _endpoint, frame) {
  const cluster = frame.cluster.name;
  const number = frame.header.transactionSequenceNumber;
  const status = Zcl.Status.SUCCESS;
  switch (frame.command.name) {
    case "on":
    case "off":
      turn(address, frame.command.name === "on");
      return transmit(address, cluster, "defaultRsp", { cmdId: Number(plugs[address].on), statusCode: status }, number);
    case "read":
      return transmit(address, cluster, "readRsp", frame.payload.map((a) => attribute(plugs[address], cluster, a.attrId)), number);
    case "configReport":
      return transmit(address, cluster, "configReportRsp", frame.payload.map((a) => ({ status, direction: 0, attrId: a.attrId })), number);
  }
  throw new Error(`the plug does not know ${frame.command.name}`);
}

/** Stores the network as pairing would have left it. */
function pair() {
  /** @param {number[]} inClusterList */
  const endpoints = (inClusterList) => ({ 1: { profId: 260, epId: 1, devId: 81, inClusterList, outClusterList: [], clusters: {}, binds: [] } });
  const records = [
    { type: "Coordinator", ieeeAddr: coordinator, endpoints: endpoints([]) },
    ...Object.entries(plugs).map(([ieeeAddr, plug]) => ({
      type: "Router",
      ieeeAddr,
      modelId: plug.model,
      powerSource: "Mains (single phase)",
      endpoints: endpoints(Object.values(clusters)),
    })),
  ];
  const lines = records.map((r, i) => JSON.stringify({ ...r, id: i + 1, nwkAddr: shortAddress(r.ieeeAddr), epList: [1], interviewState: "SUCCESSFUL" }));
  fs.writeFileSync(`${folder}/database.db`, lines.join("\n"));
}

const nothing = async () => {};
Adapter.create = async () =>
  Object.assign(radio, {
    start: async () => "resumed",
    stop: nothing,
    permitJoin: nothing,
    sendZclFrameToAll: nothing,
    supportsBackup: async () => false,
    getCoordinatorIEEE: async () => coordinator,
    getCoordinatorVersion: async () => ({ type: "none", meta: {} }),
    getNetworkParameters: async () => ({ panID: 0x1a62, extendedPanID: "0xdddddddddddddddd", channel: 11, nwkUpdateID: 0 }),
    sendZdo: async () => [0, undefined],
    sendZclFrameToEndpoint: answer,
  });

readline.createInterface({ input: process.stdin }).on("line", (/** @type {string} */ line) => {
  for (const [address, plug] of Object.entries(plugs)) {
    if (line === `press ${plug.name}`) {
      turn(address, !plug.on);
    } else if (line === `weld ${plug.name}`) {
      plug.welded = true;
      save();
    }
  }
});

if (!fs.existsSync(`${folder}/database.db`)) {
  pair();
}
const { Controller } = require("zigbee2mqtt/dist/controller.js");
const controller = new Controller(nothing, process.exit);
process.on("SIGTERM", () => controller.stop(false));
controller.start();
