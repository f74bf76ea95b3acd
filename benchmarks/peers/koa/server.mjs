import { Readability } from "@mozilla/readability";
import axios from "axios";
import { JSDOM, VirtualConsole } from "jsdom";
import Koa from "koa";

const app = new Koa().use(async (context) => {
  const { url } = context.query;
  const { data } = await axios.get(url, { proxy: false });
  const page = new JSDOM(data, { url, virtualConsole: new VirtualConsole() });
  context.body = new Readability(page.window.document).parse() ?? {};
});
const server = app.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
