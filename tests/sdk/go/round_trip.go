// Decode each case on stdin with the generated client, and print it encoded again.
// The test generates `constructors`, which maps a schema's name to a new value of its type.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
)

type testCase struct {
	Schema string          `json:"schema"`
	Value  json.RawMessage `json:"value"`
	Member string          `json:"member"`
}

// getMemberName returns the name of the field that is set in a union's struct.
func getMemberName(union any) string {
	fields := reflect.ValueOf(union).Elem()
	for index := 0; index < fields.NumField(); index++ {
		if !fields.Field(index).IsNil() {
			return fields.Type().Field(index).Name
		}
	}
	return ""
}

func main() {
	var cases []testCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	for index := range cases {
		each := &cases[index]
		decoded := constructors[each.Schema]()
		err := json.Unmarshal(each.Value, decoded)
		if err == nil {
			each.Value, err = json.Marshal(decoded)
		}
		if err != nil {
			each.Value, _ = json.Marshal(err.Error())
		}
		if each.Member != "" {
			each.Member = getMemberName(decoded)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(cases); err != nil {
		log.Fatal(err)
	}
}
