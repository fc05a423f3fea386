// The script of the problem page. It works without it too, as a plain form.

import { Desk } from "./desk.js";
import { watchPanes } from "./panes.js";

watchPanes();
new Desk(document.getElementById("solution")).open();
