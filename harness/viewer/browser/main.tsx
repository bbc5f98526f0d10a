import { render } from "preact";
import { App } from "./app.tsx";

render(<App page={JSON.parse(document.getElementById("page")?.textContent ?? "")} />, document.body);
