-- A simulated course as schema 0001 stores it. Never edit this; add a file for each new schema.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	student TEXT NOT NULL, 
	seed TEXT NOT NULL, 
	issued_at DOUBLE NOT NULL, 
	submitted_at DOUBLE, 
	rechecked_at DOUBLE, 
	passed JSON, 
	verdicts JSON, 
	code JSON, 
	unconfirmed JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(student) REFERENCES students (id)
);
INSERT INTO "attempts" VALUES('c128f23a542bc2c5ee01edadd2226a85','student-03','7024c38370af54681021030fcff7d23c',1.79875860504099464422e+09,1.79875860505910611149e+09,1.7987586056715130806e+09,'[1]','[{"part": 1, "status": "passed", "worth": 15, "findings": [], "notes": []}]','{"estimateGaussian": "import numpy as np\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2\n"}','[]');
INSERT INTO "attempts" VALUES('ba24e515c90cdebd2d7ce43a253176db','student-03','b97d304e85a94c0ba8f4b1f181d0815d',1.79875860507491922382e+09,1.79875860508642840384e+09,1.7987586056720471382e+09,'[1, 2]','[{"part": 1, "status": "passed", "worth": 15, "findings": [], "notes": []}, {"part": 2, "status": "passed", "worth": 15, "findings": [], "notes": []}]','{"estimateGaussian": "import numpy as np\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2\n\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]\n", "selectThreshold": "import numpy as np\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2\n\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]\n"}','[]');
INSERT INTO "attempts" VALUES('6aef05a0c1d5fbe8e73a6cdadb36a19f','student-04','4ff357d33159a850df47b2fa6564b270',1.7987586050937650204e+09,1.79875860510313892361e+09,1.79875860565317583078e+09,'[1]','[{"part": 1, "status": "passed", "worth": 15, "findings": [], "notes": []}]','{"estimateGaussian": "import numpy as np\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2\n"}','[]');
CREATE TABLE file_results (
	id INTEGER NOT NULL, 
	student TEXT NOT NULL, 
	graded_at DOUBLE NOT NULL, 
	fingerprint TEXT NOT NULL, 
	file TEXT NOT NULL, 
	passed JSON NOT NULL, 
	undecided JSON NOT NULL, 
	notes JSON NOT NULL, 
	verdicts JSON NOT NULL, 
	code JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(student) REFERENCES students (id)
);
INSERT INTO "file_results" VALUES(1,'student-02',1.79875860401256084438e+09,'47832f79db21496af25c671edc3e5b646fb4bd41c7b695ad2e686a538b69145a','','[]','[]','["student-02.ipynb is empty."]','[]','{}');
INSERT INTO "file_results" VALUES(2,'student-01',1.7987586040298936367e+09,'55a31f691bb9f3dd5ced25bb8300129510b48ee87e266c5170f2215522ed9096','student-01.ipynb','[2, 3, 4, 5, 6]','[]','[]','[{"part": 1, "status": "wrong", "worth": 15, "findings": [{"name": "variance-m-minus-1", "cause": "The variance divides by m - 1, not by m.", "hint": "We want the plain average of the squared deviations. Some library routines divide by m - 1 by default.", "deeper": "Dividing by m - 1 gives the unbiased estimate of statistics courses. Dividing by m gives the Gaussian under which the data are most likely, and that is the one asked for.", "named": true, "trace": "", "example": {"call": "estimateGaussian(np.array([[1.0], [2.0], [6.0]]))", "inputs": [{"name": "X", "rows": [["1"], ["2"], ["6"]], "marked": []}], "expected": [{"name": "sigma2", "rows": [["4.666667"]], "marked": []}], "got": [{"name": "sigma2", "rows": [["7"]], "marked": [[0, 0]]}], "remark": ""}}], "notes": []}, {"part": 2, "status": "passed", "worth": 15, "findings": [], "notes": []}, {"part": 3, "status": "passed", "worth": 20, "findings": [], "notes": []}, {"part": 4, "status": "passed", "worth": 30, "findings": [], "notes": []}, {"part": 5, "status": "passed", "worth": 10, "findings": [], "notes": []}, {"part": 6, "status": "passed", "worth": 10, "findings": [], "notes": []}]','{"estimateGaussian": "import numpy as np\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / (m - 1)\n    return mu, sigma2", "selectThreshold": "import numpy as np\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]", "cofiCostFunc": "import numpy as np\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])"}');
CREATE TABLE overrides (
	id INTEGER NOT NULL, 
	student TEXT NOT NULL, 
	part INTEGER, 
	points DOUBLE, 
	reason TEXT NOT NULL, 
	made_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(student) REFERENCES students (id)
);
INSERT INTO "overrides" VALUES(1,'student-01',1,7.5,'Right on paper',1.79875860569708132747e+09);
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('seed','"72d76471569672307cc94bbe3fe01ddf"');
INSERT INTO "settings" VALUES('points','{"1": 15, "2": 15, "3": 20, "4": 30, "5": 10, "6": 10}');
INSERT INTO "settings" VALUES('password_hash','"49943241566ec6c9865908414eb5101af1b5d0e0b6bbc2e78bfc9cc10ea4fa68"');
INSERT INTO "settings" VALUES('deadline','{"at": 1798758605.0692472, "zone": "UTC"}');
CREATE TABLE students (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	email TEXT NOT NULL, 
	canvas_id TEXT, 
	moodle_id TEXT, 
	token_hash TEXT, 
	extension DOUBLE, 
	PRIMARY KEY (id), 
	UNIQUE (canvas_id), 
	UNIQUE (moodle_id), 
	UNIQUE (token_hash)
);
INSERT INTO "students" VALUES('student-01','','',NULL,NULL,'75f3510d7b40b4040858a2dddd54e64fde4c9a96d945be8b51441136094f7cd9',NULL);
INSERT INTO "students" VALUES('student-02','','',NULL,NULL,'9d13ac16507970549edab7ea0878e89431a901e66010a0d9c8230bd53f804fb9',NULL);
INSERT INTO "students" VALUES('student-03','','',NULL,NULL,'9d323c29af4f706abf971222c2d6c80c39219e60e119b6a5979ea536afb40047',NULL);
INSERT INTO "students" VALUES('student-04','','',NULL,NULL,'47d0f2710c409109231cfa25d8895be30f37cf92e53f3c938afb40ae997d26b8',7226668799.999);
INSERT INTO "students" VALUES('student-05','','',NULL,NULL,'8356770c2b1a81eb6c23606657607460d3f18bb433b9467f3fc642dd1f9429bc',NULL);
CREATE INDEX ix_file_results_student ON file_results (student);
CREATE INDEX ix_attempts_student_issued_at ON attempts (student, issued_at);
COMMIT;
