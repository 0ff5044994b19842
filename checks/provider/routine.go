package provider

import "slices"

// routineTypes have no object in a cloud, or get a new revision for every change.
var routineTypes = []string{
	"terraform_data", "null_resource", "time_sleep",
	"aws_ecs_task_definition", "aws_batch_job_definition",
	"aws_api_gateway_deployment", "aws_apigatewayv2_deployment", "aws_lambda_layer_version",
}

// IsRoutine reports whether objects of the type are replaced as a matter of course.
func IsRoutine(resourceType string) bool { return slices.Contains(routineTypes, resourceType) }
