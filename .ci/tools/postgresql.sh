# Debian's PostgreSQL server and the real provider, for the proof that a lost grant is found and mended.
if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
	apt-get update -q
	DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends postgresql
fi
conda postgresql-provider terraform-provider-postgresql=1.26.0
POSTGRESQL_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
POSTGRESQL_PROVIDER=$(dirname "$(find "$TOOLS/postgresql-provider/plugins" -type f -name 'terraform-provider-postgresql*' -print -quit)")
export POSTGRESQL_BIN POSTGRESQL_PROVIDER
