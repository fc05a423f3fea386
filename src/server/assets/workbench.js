// The script of the pages that show code. They work without it too, as plain forms.

import { Desk } from "./desk.js";
import { openListing } from "./listing.js";

const form = document.getElementById("solution");
if (form) new Desk(form).open();
else openListing();
