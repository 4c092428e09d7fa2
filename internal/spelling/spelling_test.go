package spelling

import "testing"

func TestAlike(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"clasrooms", "classrooms"}: true, {"classroom", "classrooms"}: true, {"Hall", "hall"}: true,
		{"clsasrooms", "classrooms"}: true, {"classroons", "classrooms"}: true, {"east-wing", "eastwing"}: true,
		{"hall", "hall"}: false, {"room-1", "room-2"}: false, {"room-1", "room-11"}: false, {"wing-a", "wing-b"}: false,
		{"教学楼一层", "教学楼二层"}: false, {"east", "west"}: false, {"ab", "abc"}: false, {"a-block", "b-block"}: false,
	} {
		if got, back := Alike(pair[0], pair[1]), Alike(pair[1], pair[0]); got != want || back != want {
			t.Errorf("%v: got %v and %v", pair, got, back)
		}
	}
}
