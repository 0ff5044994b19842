# AWS's runtime interface emulator runs cmd/lambda as Lambda would.
rie_version=v0.0.0-20261030222936-bef5c4ba774d
rie="$TOOLS/aws-lambda-rie-$rie_version"
[ -x "$rie/aws-lambda-rie" ] ||
	GOBIN="$rie" go install "github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$rie_version"
export PATH="$rie:$PATH"
