// Keeps the page alive while the check runs.
import { check } from "./report.js";

onmessage = async ({ data }) => postMessage(await check(new Uint8Array(await data.zip.arrayBuffer()), data.expected));
