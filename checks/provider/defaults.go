package provider

// defaults are what providers give a forcing argument that is left out, as seen in recorded plans.
// Those that are false, 0 or empty are not listed.
var defaults = map[string]map[string]string{
	"aws_iam_role":               {"path": "/"},
	"aws_nat_gateway":            {"connectivity_type": "public"},
	"aws_vpc":                    {"instance_tenancy": "default"},
	"azurerm_kubernetes_cluster": {"role_based_access_control_enabled": "true"},
	"azurerm_storage_account": {
		"account_kind": "StorageV2", "dns_endpoint_type": "Standard",
		"queue_encryption_key_type": "Service", "table_encryption_key_type": "Service",
	},
	"google_artifact_registry_repository": {"mode": "STANDARD_REPOSITORY"},
	"google_compute_route":                {"priority": "1000"},
	"google_container_cluster":            {"network": "default"},
	"google_kms_crypto_key":               {"purpose": "ENCRYPT_DECRYPT"},
	"google_service_account_key": {
		"key_algorithm": "KEY_ALG_RSA_2048", "private_key_type": "TYPE_GOOGLE_CREDENTIALS_FILE", "public_key_type": "TYPE_X509_PEM_FILE",
	},
	"local_file":      {"directory_permission": "0777", "file_permission": "0777"},
	"random_password": {"lower": "true", "numeric": "true", "special": "true", "upper": "true"},
	"random_pet":      {"length": "2", "separator": "-"},
}

// Default returns, as a string, the value that an argument which forces replacement has when it is left out.
// Few are known.
func Default(resourceType, path string) (string, bool) {
	value, known := defaults[resourceType][path]
	return value, known
}
