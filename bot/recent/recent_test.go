package recent

import (
	"fmt"
	"testing"
)

func TestKeepsWhatIsUsedAndDropsTheRest(t *testing.T) {
	cache := New[int](10_000)
	cache.Put("used", 1, 800)
	cache.Put("idle", 2, 800)
	cache.Put("huge", 3, 10_000)
	for i := range 100 {
		cache.Put(fmt.Sprint(i), i, 800)
		if value, _ := cache.Get("used"); value != 1 {
			t.Fatalf("lost a value in use after %d others", i)
		}
	}
	for _, key := range []string{"idle", "huge"} {
		if _, ok := cache.Get(key); ok {
			t.Errorf("kept %s", key)
		}
	}
}
