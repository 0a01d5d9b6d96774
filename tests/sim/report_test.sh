#!/bin/bash
# Opens the HTML report in a browser, moves its slider, and compares the page with --json.
set -euo pipefail
sim=$1
for tool in chromium jq; do
    command -v "$tool" >/dev/null || { echo "skipped: $tool is not installed"; exit 77; }
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$sim" --seed 3 --json --sweep 2m,10m --html "$work/report.html" >/dev/null
if grep -E '(src|href)=|url\(|@import' "$work/report.html"; then
    echo "the report loads something"
    exit 1
fi

cat >>"$work/report.html" <<'END'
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
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/profile" \
    --dump-dom "file://$work/report.html" 2>"$work/log" | grep '^seen ' >"$work/seen" ||
    { cat "$work/log"; exit 1; }

expected() {
    "$sim" --seed 3 --json --sweep 2m,10m --abandon "$1" | jq -r --arg rate "$2" '
        ["seen " + $rate, .policies[].failed_at_payment,
         (.policies[] | "At 30 min: \(.sold) sold, \(.held_at_close) held, \(.unsold - .held_at_close) free"),
         .sweep[].unsold, 8] | map(tostring) | join("|")'
}
diff <(expected 1/3 33.3%; expected 0.5 50%) "$work/seen"
