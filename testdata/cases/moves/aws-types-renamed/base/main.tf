resource "aws_alb" "front" {
  name    = "front"
  subnets = ["subnet-0a", "subnet-0b"]
}

resource "aws_alb_target_group" "web" {
  name     = "web"
  port     = 80
  protocol = "HTTP"
  vpc_id   = "vpc-0a"
}

resource "aws_alb_listener" "http" {
  load_balancer_arn = aws_alb.front.arn
  port              = 80
  default_action {
    type             = "forward"
    target_group_arn = aws_alb_target_group.web.arn
  }
}

resource "aws_lb_listener_rule" "api" {
  listener_arn = aws_alb_listener.http.arn
  priority     = 10
  action {
    type             = "forward"
    target_group_arn = aws_alb_target_group.web.arn
  }
  condition {
    query_string {
      value = "api"
    }
  }
}

resource "aws_s3_bucket_object" "page" {
  for_each = toset(["index.html", "error.html"])
  bucket   = "example-site"
  key      = each.key
  content  = "hello"
}
