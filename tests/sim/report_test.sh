#!/bin/bash
# Opens the HTML report in a browser, moves its slider, and compares the page with --json.
set -euo pipefail
sim=$1
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
skip_without chromium jq

"$sim" --seed 3 --json --sweep 2m,10m --html "$scratch/report.html" >/dev/null
if grep -E '(src|href)=|url\(|@import' "$scratch/report.html"; then
    echo "the report loads something"
    exit 1
fi

cat >>"$scratch/report.html" <<'END'
<script type="module">
const text = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
const seen = () => [...text("#rate"), ...text("#policies td:nth-child(4)"), ...text(".reading"),
                    ...text("#sweep td:nth-child(3)"), text("polygon").length].join("|");
const before = seen();
const slider = document.querySelector("#abandon");
slider.stepUp(2);
slider.dispatchEvent(new Event("input"));
document.body.textContent = `\nseen ${before}\nseen ${seen()}\n`;
</script>
END
# The page is our own file, and Chromium's sandbox does not start in most containers.
chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile" \
    --dump-dom "file://$scratch/report.html" 2>"$scratch/log" | grep '^seen ' >"$scratch/seen" ||
    { cat "$scratch/log"; exit 1; }

expected() {
    "$sim" --seed 3 --json --sweep 2m,10m --abandon "$1" | jq -r --arg rate "$2" '
        ["seen " + $rate, .policies[].failed_at_payment,
         (.policies[] | "At 30 min: \(.sold) sold, \(.held_at_close) held, \(.unsold - .held_at_close) free"),
         .sweep[].unsold, 8] | map(tostring) | join("|")'
}
diff <(expected 1/3 33.3%; expected 0.5 50%) "$scratch/seen"
