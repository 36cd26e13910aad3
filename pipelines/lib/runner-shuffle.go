// Used by the Go runner. The only way to reorder Go's tests is -shuffle, so this prints the seed that
// comes nearest to the order that is asked, or "off". The arguments are two files of names: all of the
// package's tests, and the chosen ones, of which the last must run last.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"strings"
)

func names(path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return strings.Fields(string(text))
}

// misplaced counts the chosen tests that run before the one that they should follow.
func misplaced(order, chosen []string) int {
	place := map[string]int{}
	for i, name := range order {
		place[name] = i
	}
	count := 0
	for i, name := range chosen[:len(chosen)-1] {
		if place[name] > place[chosen[len(chosen)-1]] {
			count += len(chosen)
		} else if place[name] > place[chosen[i+1]] {
			count++
		}
	}
	return count
}

func main() {
	all, chosen := names(os.Args[1]), names(os.Args[2])
	best, least := "off", misplaced(all, chosen)
	for seed := 1; least > 0 && seed <= 500+5*len(chosen); seed++ {
		order := append([]string{}, all...)
		rand.New(rand.NewSource(int64(seed))).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if count := misplaced(order, chosen); count < least {
			best, least = fmt.Sprint(seed), count
		}
	}
	fmt.Println(best)
}
