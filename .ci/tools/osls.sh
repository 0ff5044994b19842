# osls packages serverless.yml, with no account and no network.
osls="$TOOLS/osls-4.3.1"
[ -x "$osls/node_modules/.bin/osls" ] || npm install --prefix "$osls" --ignore-scripts --no-audit --no-fund osls@4.3.1
export PATH="$osls/node_modules/.bin:$PATH"
