// Zigbee2MQTT is not installed where types are checked, so what is loaded has none.
declare module "node:*";
declare module "zigbee*";

declare const process: {
  env: Record<string, string | undefined>;
  stdin: unknown;
  exit(code: number): never;
  on(signal: "SIGTERM", listener: () => void): void;
};

declare function setTimeout(callback: () => void, ms?: number): unknown;
