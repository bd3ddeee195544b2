exports.total = (cents) => cents.reduce((sum, each) => sum + each, 0);
