package sqlparse

import "strings"

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	reservedEverywhere = wordSet(`ALL ALTER AND ANY AS BETWEEN BY CHECK COLUMN CONNECT CREATE CURRENT DELETE
		DISTINCT DROP ELSE EXISTS FOLLOWING FOR FROM GRANT GROUP HAVING ILIKE IN INCREMENT INSERT INTERSECT INTO
		IS LIKE MINUS NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE RLIKE ROW ROWS SAMPLE SELECT SET SOME START
		TABLE TABLESAMPLE THEN TO TRIGGER UNION UNIQUE UPDATE VALUES WHENEVER WHERE WINDOW WITH _`)
	reservedForTables  = wordSet(`CROSS FULL INNER JOIN LATERAL LEFT NATURAL RIGHT USING`)
	reservedForColumns = wordSet(`CASE CAST FALSE TRUE TRY_CAST WHEN CONSTRAINT`)
	reservedInShow     = wordSet(`ACCOUNT CONNECTION DATABASE GSCLUSTER ISSUE ORGANIZATION SCHEMA VIEW`)
	// niladic functions need no parentheses.
	niladic = wordSet(`CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP`)
	// clauseWords can be names, but where an alias may stand they start a clause.
	clauseWords = wordSet(`LIMIT OFFSET FETCH EXCEPT UNPIVOT PIVOT ASOF MATCH_RECOGNIZE`)
)

// Reserved reports whether name, in any case, is a word that somewhere cannot
// stand unquoted as the name of a table or column.
func Reserved(name string) bool {
	word := strings.ToUpper(name)
	return reservedEverywhere[word] || reservedForTables[word] || reservedForColumns[word] ||
		reservedInShow[word] || niladic[word]
}
