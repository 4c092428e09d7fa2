package gateway

// Objection is why one of a list of changes would be refused.
type Objection struct {
	Item int
	*Error
}

// Review is what changes would meet as one request.
type Review struct {
	Objections []Objection
	Warnings   []Warning
}

// Review finds every refusal and warning that changes would meet as one request, and applies none.
func (g *Gateway) Review(changes []Change) (review Review) {
	g.View(func(c *Core) { review = c.Review(changes) })
	return review
}

// Check is the objections of [Gateway.Review].
func (g *Gateway) Check(changes []Change) []Objection { return g.Review(changes).Objections }

// Check is [Gateway.Check].
func (c *Core) Check(changes []Change) []Objection { return c.Review(changes).Objections }

// Review is [Gateway.Review].
func (c *Core) Review(changes []Change) (review Review) {
	d := c.newDraft()
	review.Objections = d.unmet(changes)
	for i, change := range changes {
		d.item, d.undo = i, d.undo[:0]
		if err := change.stage(d); err != nil {
			review.Objections = append(review.Objections, Objection{i, err})
		}
		if err := d.checkLimits(); err != nil {
			review.Objections = append(review.Objections, Objection{i, err})
			return review
		}
	}
	for item, err := range d.conflicts() {
		review.Objections = append(review.Objections, Objection{item, err})
	}
	d.warnOfGroups()
	review.Warnings = d.slips.warnings
	return review
}
