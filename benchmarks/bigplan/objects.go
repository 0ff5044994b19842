package main

import (
	"fmt"
	"maps"
)

const (
	bucketType   = "google_storage_bucket"
	grantType    = "google_storage_bucket_iam_member"
	templateType = "google_compute_region_instance_template"
	viewer       = "roles/storage.objectViewer"
	created      = "2025-01-06T09:30:00.000Z"
)

type fields = map[string]any

// object has the attributes that a plan knows, and those that the cloud fills in.
type object struct{ given, computed fields }

func (o *object) stored() fields {
	all := maps.Clone(o.given)
	maps.Copy(all, o.computed)
	return all
}

func withEmptyBlocks(given fields, blocks ...string) fields {
	for _, block := range blocks {
		given[block] = []any{}
	}
	return given
}

func bucket(name, location string) *object {
	labels := fields{"goog-terraform-provisioned": "true", "owner": "storage"}
	return &object{
		given: withEmptyBlocks(fields{
			"name": name, "location": location, "storage_class": "STANDARD", "force_destroy": false, "uniform_bucket_level_access": true,
			"labels": fields{"owner": "storage"}, "effective_labels": labels, "terraform_labels": labels,
			"versioning": []any{fields{"enabled": true}}, "default_event_based_hold": nil, "requester_pays": nil, "timeouts": nil,
		}, "autoclass", "cors", "custom_placement_config", "encryption", "ip_filter", "lifecycle_rule", "logging", "retention_policy"),
		computed: fields{
			"id": name, "project": "demo", "project_number": 400000000001, "public_access_prevention": "inherited",
			"url": "gs://" + name, "self_link": "https://www.googleapis.com/storage/v1/b/" + name, "time_created": created,
		},
	}
}

// plainBucket sets only a name and a location, as bucketSource does.
func plainBucket(name, location string) *object {
	plain, labels := bucket(name, location), fields{"goog-terraform-provisioned": "true"}
	maps.Copy(plain.given, fields{"labels": nil, "effective_labels": labels, "terraform_labels": labels})
	for _, unset := range []string{"uniform_bucket_level_access", "versioning", "default_event_based_hold", "requester_pays"} {
		delete(plain.given, unset)
	}
	return plain
}

func grant(bucket string) *object { return grantTo(bucket, "group:"+bucket+"@example.com") }

func grantTo(bucket, member string) *object {
	return &object{
		given:    withEmptyBlocks(fields{"bucket": "b/" + bucket, "role": viewer, "member": member, "timeouts": nil}, "condition"),
		computed: fields{"id": "b/" + bucket + "/" + viewer + "/" + member, "etag": "CAE="},
	}
}

func template(serial int) *object {
	name := fmt.Sprintf("worker-2025010609300%013d", serial)
	id := "projects/demo/regions/europe-west4/instanceTemplates/" + name
	return &object{
		given: withEmptyBlocks(fields{
			"name_prefix": "worker-", "machine_type": "e2-medium", "project": "demo", "region": "europe-west4", "description": "Queue worker",
			"can_ip_forward": false, "tags": []any{"worker"}, "labels": fields{"owner": "batch"}, "metadata": fields{"enable-oslogin": "TRUE"},
			"disk":              []any{fields{"boot": true, "auto_delete": true, "source_image": "projects/demo/global/images/base"}},
			"network_interface": []any{fields{"network": "default", "access_config": []any{}}}, "timeouts": nil,
		}, "advanced_machine_features", "guest_accelerator", "reservation_affinity", "service_account", "shielded_instance_config"),
		computed: fields{
			"id": id, "name": name, "numeric_id": fmt.Sprintf("7%018d", serial), "creation_timestamp": created,
			"self_link": "https://www.googleapis.com/compute/v1/" + id, "metadata_fingerprint": "3mTn0vPq7Zk=", "tags_fingerprint": "",
		},
	}
}
