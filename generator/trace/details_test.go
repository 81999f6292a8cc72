package trace

import (
	"reflect"
	"testing"
)

// A field that OrNil overlooked would be lost where a test has no other.
func TestEveryDetailIsKeptAndNoCopySeesIt(t *testing.T) {
	for field := range reflect.TypeFor[Details]().Fields() {
		value := reflect.ValueOf("set")
		switch field.Type.Kind() {
		case reflect.Slice:
			value = reflect.MakeSlice(field.Type, 1, 1)
		case reflect.Pointer:
			value = reflect.New(field.Type.Elem())
		}
		call := func(test *Test, method string, arguments ...reflect.Value) []reflect.Value {
			return reflect.ValueOf(test).MethodByName(method).Call(arguments)
		}
		test := &Test{}
		call(test, "Set"+field.Name, value)
		copied := new(*test)
		call(copied, "Set"+field.Name, reflect.Zero(field.Type))
		if got := call(test, field.Name)[0]; !reflect.DeepEqual(got.Interface(), value.Interface()) {
			t.Errorf("%s is %v", field.Name, got)
		}
		if copied.Details != nil {
			t.Errorf("without its %s, a test has %+v", field.Name, copied.Details)
		}
	}
}
