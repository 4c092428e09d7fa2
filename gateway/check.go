package gateway

// Objection is why one of a list of changes would be refused.
type Objection struct {
	Item int
	*Error
}

// Check finds every refusal that changes would meet as one request, and applies none.
func (g *Gateway) Check(changes []Change) (objections []Objection) {
	g.View(func(c *Core) { objections = c.Check(changes) })
	return objections
}

// Check is [Gateway.Check].
func (c *Core) Check(changes []Change) (objections []Objection) {
	d := c.newDraft()
	for i, change := range changes {
		d.item, d.undo = i, d.undo[:0]
		if err := change.stage(d); err != nil {
			objections = append(objections, Objection{i, err})
		}
		if err := d.checkLimits(); err != nil {
			return append(objections, Objection{i, err})
		}
	}
	for item, err := range d.conflicts() {
		objections = append(objections, Objection{item, err})
	}
	return objections
}
