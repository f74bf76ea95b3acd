// Nobody is logged in, so no earlier login's articles may stay on the device.
import "./passwords.js";
import { clearCopy } from "./device.js";

localStorage.removeItem("logging-out");
sessionStorage.clear();
clearCopy();
