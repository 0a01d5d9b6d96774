#!/bin/bash
# Opens HTML reports in a browser at a phone's width, moves the slider, and compares each page with
# what the terminal and --json say.
set -euo pipefail
sim=$1
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
skip_without chromium-headless-shell jq
cd "$scratch"

# Here the first seed alone advises 12 minutes, and the four seeds 10.
swept=(--seeds 4 --sweep '2m,10m,12m')
# No --sweep, and every column that the policies can have.
unswept=(--seeds 1 --seats 20000 --buyers 300 --bots 2 --room-rate 9)
no_advice=(--seeds 2 --buyers 600 --sweep 1m)

# write_report NAME OPTION...: the page tells its parent what it shows, before and after a move.
write_report() {
    "$sim" "${@:2}" --html "$1.html" >/dev/null
    ! grep -E '(src|href)=|url\(|@import' "$1.html" || fail "the report loads something"
    cat >>"$1.html" <<'END'
<script type="module">
const all = (selector) => [...document.querySelectorAll(selector)];
const text = (selector) => all(selector).map((e) => e.textContent.replace(/\s+/g, " ").trim());
const fits = () => all("html, .scroll").every((e) => e.scrollWidth <= e.clientWidth);
const seen = () => [
  ...text("#rate"), ...text("#advice"), ...text("#sweep .advised th"),
  ...text("#sweep td:nth-child(2)").map(parseFloat), ...text("#policies td:nth-child(4)"),
  ...text(".reading").map((t) => t.replace(/(\d),(\d)/g, "$1$2")), all("polygon").length, fits(),
].join("|");
addEventListener("message", () => {
  const before = seen();
  const slider = document.querySelector("#abandon");
  slider.stepUp(2);
  slider.dispatchEvent(new Event("input"));
  parent.postMessage(`seen ${name} ${before}\nseen ${name} ${seen()}\n`, "*");
});
</script>
END
    echo "<iframe name=$1 src=$1.html width=340 onload=\"contentWindow.postMessage('', '*')\"></iframe>" >>phone.html
    expected "$1 33.3%" "${@:2}"
    expected "$1 50%" "${@:2}" --abandon 0.5
}

# expected HEAD OPTION...: a later --sweep replaces the first.
expected() {
    local advice
    advice=$("$sim" --sweep "${@:2}" | sed -n '/fixed hold/,$p' | paste -sd ' ')
    "$sim" --json --sweep "${@:2}" | jq -r --arg head "$1" --arg advice "$advice" '
        ["seen " + $head, $advice, (.best_ttl_ms // empty | "\(. / 60000) min (advised)"),
         .sweep_means[].failed_percent, .policies[].failed_at_payment,
         (.policies[] | "At 30 min: \(.sold) sold, \(.held_at_close) held, \(.unsold - .held_at_close) free"),
         8, true] | map(tostring) | join("|")' >>expected
}

echo '<pre id=log>

</pre><script>onmessage = (event) => log.append(event.data)</script>' >phone.html
write_report swept "${swept[@]}"
write_report unswept "${unswept[@]}"
write_report no_advice "${no_advice[@]}"
grep -q '^seen swept 33.3%.*|10 min (advised)|' expected || fail "the seeds no longer disagree"

# The pages are our own files, and Chromium's sandbox does not start in most containers.
chromium-headless-shell --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile" \
    --virtual-time-budget=10000 --dump-dom "file://$scratch/phone.html" 2>log |
    grep '^seen ' >seen || fail "no page answered: $(<log)"
diff <(sort expected) <(sort seen)
