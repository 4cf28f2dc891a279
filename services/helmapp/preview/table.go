package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// List returns every version, by chart name and then highest first. A chart name and version can occur more than once;
// at most one of those is served.
//
// It reads the printer columns that api serves, and so downloads no package. On a CRD without those columns, such as
// KubeSphere's, it reads whole objects.
func List(ctx context.Context, api rest.Interface, reader client.Reader) ([]Version, error) {
	stored, whole, err := readTable(ctx, api)
	if whole {
		stored, err = observe.Versions(ctx, reader)
	}
	slices.SortFunc(stored, plan.ListOrder)
	versions := make([]Version, len(stored))
	for i := range stored {
		versions[i] = Describe(&stored[i])
		versions[i].Served = versions[i].Served || (!whole && plan.LastSeenServable(&stored[i]))
	}
	return versions, err
}

// readTable returns versions that have their metadata and the fields that the columns show.
func readTable(ctx context.Context, api rest.Interface) (versions []plan.Version, fewColumns bool, err error) {
	for next := ""; ; {
		reply := api.Get().AbsPath("/apis", v1alpha1.GroupVersion.String(), "helmapplicationversions").
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("limit", "500").Param("continue", next).Do(ctx)
		body, _ := reply.Raw() // its error lacks the server's own words
		var table metav1.Table
		if err := cmp.Or(reply.Error(), json.Unmarshal(body, &table)); err != nil {
			return nil, false, fmt.Errorf("list versions: %w", err)
		}
		for _, row := range table.Rows {
			var v plan.Version
			if err := json.Unmarshal(row.Object.Raw, &v); err != nil {
				return nil, false, err
			}
			fillFromColumns(&v, func(column string) (text string) {
				i := slices.IndexFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool { return c.Name == column })
				fewColumns = fewColumns || i < 0
				if i >= 0 {
					text, _ = row.Cells[i].(string)
				}
				return text
			})
			versions = append(versions, v)
		}
		next = table.Continue
		if next == "" || fewColumns {
			return versions, fewColumns, nil
		}
	}
}

func fillFromColumns(v *plan.Version, cell func(column string) string) {
	v.Spec.Name, v.Spec.Version, v.Spec.Digest = cell("application name"), cell("Version"), cell("Digest")
	v.Spec.Created = &metav1.Time{}
	_ = v.Spec.Created.UnmarshalQueryParameter(cell("Created")) // the schema has checked it
	v.Status.State = v1alpha1.State(cell("State"))
	v.Status.Audit = []v1alpha1.AuditRecord{{Operator: cell("By"), Message: cell("Comment")}}
	outcome := status.Outcome{Reason: cell("Reason"), Message: cell("Message"), State: map[string]status.State{
		"True": status.StateReady, "Unknown": status.StateReconciling, "False": status.StateStalled,
	}[cell("Ready")]}
	if outcome.State != "" {
		outcome.Apply(&v.Status.Conditions, v.Generation)
	}
}
