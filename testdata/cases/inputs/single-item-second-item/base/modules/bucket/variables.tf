variable "name" {
  type = string
}

variable "create_topic" {
  description = "Create a topic for the bucket's events."
  type        = bool
  default     = true
}

variable "log_buckets" {
  description = "Where access logs go."
  type        = list(string)
  default     = []
}
