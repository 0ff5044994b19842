# fauxqs stands in for SQS. Version 2 needs Node 22.
fauxqs="$TOOLS/fauxqs-1.9.2"
export FAUXQS_PACKAGE="$fauxqs/node_modules/fauxqs"
[ -d "$FAUXQS_PACKAGE" ] || npm install --prefix "$fauxqs" --ignore-scripts --no-audit --no-fund fauxqs@1.9.2
