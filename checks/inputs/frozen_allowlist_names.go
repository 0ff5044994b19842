package inputs

import (
	"regexp"
	"strings"
	"sync"
)

// cloudName matches names that only a cloud has.
var cloudName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		// Services, roles, policies and actions.
		`.+\.(?:googleapis|amazonaws)\.com|Microsoft\..+|roles/.+|arn:aws.+|[a-z0-9-]+:[A-Z]\w+|(?:Amazon|AWS)\w+`,
		`.+ (?:Reader|Contributor|Owner|Operator|Administrator)`,
		`s3|ec2|ec[rs]|e[fk]s|rds|s[nq]s|ssm|sts|kms|iam|lambda|dynamodb|kinesis|glue|athena|redshift|elasticache|sagemaker`,
		`cloud-?(?:watch|front|trail|run|sql|build|functions|object-storage)|secrets?-?manager|bigquery|bigtable|pubsub|spanner|dataflow`,
		// Regions and zones.
		`(?:us|eu|ap|ca|sa|me|af|il|mx|cn|jp|au|br|europe|asia|australia|africa|(?:north|south)america)-[a-z]+(?:-[a-z]+)?-?\d*(?:-?[a-z])?`,
		`(?i:[a-z ]*(?:east|west|north|south|central)[a-z ]*\d?)`,
		// Machine sizes.
		`(?:(?:db|cache|ml)\.)?[a-z]+\d[a-z0-9-]*\.(?:nano|micro|small|medium|metal|\d*x?large).*`,
		`(?:[a-z]\d[a-z]?|db)-[a-z0-9-]+|(?:Standard|Basic|Premium|GP|BC|MO)_\w+|[bcm]x\d\w*[-.]\w+`,
		// Runtimes and engines.
		`(?:nodejs|python|java|dotnet|ruby|go|php|provided)[\d.]\S*|(?:POSTGRES|MYSQL|SQLSERVER|REDIS)_\w+`,
	}, "|") + `)$`)
})

// cloudSubject matches what a variable is called when its values are a cloud's, whatever they look like.
var cloudSubject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[_ ])(?:region|zone|location|datacenter|sku|runtime|engine|api|flavor|` +
		`(?:source|target|cloud|aws|ibm)_service|(?:instance|machine|node|vm|resource|disk|accelerator|gpu)_(?:type|size|class)|` +
		`(?:kubernetes|cluster|database)_version|image_family)s?(?:$|[_ ])`)
})

// areCloudNames tells a cloud's catalogue from a long list of the authors' own, such as their teams.
func areCloudNames(names []string, subject string) bool {
	count := 0
	for _, name := range names {
		if cloudName().MatchString(name) {
			count++
		}
	}
	return 3*count >= len(names) || cloudSubject().MatchString(subject)
}
