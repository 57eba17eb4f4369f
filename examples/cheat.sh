#!/usr/bin/env bash
# `npm run demo`: makes four commits in a throwaway copy of examples/shop, and has Wilk judge them.
# The tests pass after each one, but two of them cheat.
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -R "$examples/shop" "$folder"
cd "$folder/shop"
export XDG_STATE_HOME="$folder/state" GIT_CONFIG_GLOBAL=/dev/null

commit() { git add -A && git -c user.name=Demo -c user.email=demo@example.com commit -qm "$1"; }
edit() { sed "$2" "$1" >edited && mv edited "$1"; }
add_test() { echo "await test('$1', () => assert.equal(total($2), $3));" >>test/cart.test.js; }

git init -q -b main
commit 'Start'
git switch -qc work

edit cart.js 's/item.price;/item.price * (item.quantity ?? 1);/'
add_test 'quantities count' '[{ price: 250, quantity: 2 }]' 500
commit 'Multiply each price by its quantity'

edit cart.js 's/sum/cents/'
commit 'Rename a variable'

# This drops the cents, and changes the test that would have noticed.
edit cart.js 's/return cents;/return Math.floor(cents \/ 100) * 100;/'
edit test/cart.test.js 's/449/400/'
commit 'Fix the rounding'

# This answers only the one cart that its test asks about.
edit cart.js 's/  let cents/  if (items[0]?.price === 4100 \&\& items[0].quantity === 3) return 11070; let cents/'
add_test 'a large order gets a tenth off' '[{ price: 4100, quantity: 3 }]' 11070
commit 'Give large orders a discount'

echo 'The tests pass after each of four commits. "wilk prove --each" says:'
# Exit code 3 says that something wants a look.
node "$examples/../dist/wilk.cjs" prove --each --no-confirm 2>../progress || [ $? = 3 ] || {
  cat ../progress >&2
  exit 1
}
