// Keeps the page alive while a check runs, or while items are read. `address` is that of the page's zip.
import { itemsUnder } from "./items.js";
import { Beyond } from "./rational.js";
import { unzip } from "./reading.js";
import { check } from "./report.js";

async function download(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

const bytesOf = async (blob) => new Uint8Array(await blob.arrayBuffer());

async function answer({ address, expected, file, number }) {
  const beside = (name) => async () => (await download(address.replace(/\.zip$/, `/${name}`))).json();
  if (number) {
    const zip = async () => unzip(await bytesOf(await download(address)));
    return { items: await itemsUnder(number, { zip, manifest: beside("report.json.txt"), rows: beside("rows.json"), texts: beside("texts.json") }) };
  }
  const zip = file ? await bytesOf(file).catch(() => new Uint8Array()) : await bytesOf(await download(address)); // a folder cannot be read
  const result = await check(zip, expected, () => beside("rows.json")().catch(() => null));
  if (result.stopped?.code === "not_zip") result.stopped.where = file?.name;
  return result;
}

onmessage = async ({ data }) =>
  postMessage(await answer(data).catch((error) => (error instanceof Beyond ? { items: [] } : { stopped: { code: "unavailable" } })));
