// The pages in one headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.
import "./page/cart.js";
import "./page/faults.js";
import "./page/stock.js";
import "./page/queue.js";
import "./page/sharing.js";
import "./page/looks.js";
import "./page/operator.js";
