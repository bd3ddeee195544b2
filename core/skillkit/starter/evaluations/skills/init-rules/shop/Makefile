check:
	node --check prices.js
